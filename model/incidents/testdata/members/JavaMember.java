import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.apache.kafka.streams.state.Stores;

/** A consumer, a share consumer or a Streams app on Apache Kafka's own client. */
class JavaMember extends Member {
    /** The offset of the poison in each partition whose later records are being processed all the same. */
    final Map<TopicPartition, Long> overtaken = new HashMap<>();
    long committedAt;

    JavaMember(String name, Map<String, String> settings) {
        super(name, settings);
    }

    @Override
    void serve(List<String> topics) {
        if (options.containsKey("streams")) stream(topics);
        else if (options.containsKey("share")) share(topics);
        else consume(topics);
    }

    void consume(List<String> topics) {
        try (Consumer<String, String> consumer = new KafkaConsumer<>(config, new StringDeserializer(), deserializer())) {
            if (options.containsKey("assign")) assign(consumer);
            else consumer.subscribe(topics, new Listener(consumer, null));
            while (!stopping) {
                try {
                    ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(500));
                    logMemberId(consumer);
                    if (!records.isEmpty()) process(consumer, records);
                } catch (RecordDeserializationException e) {
                    // The application polls again, and gets the same record.
                }
                if (onPoison("overtake")) commitWithProgress(consumer);
            }
        }
    }

    void assign(Consumer<?, ?> consumer) {
        consumer.assign(Stream.of(options.get("assign").split(","))
            .map(name -> name.split(":"))
            .map(parts -> new TopicPartition(parts[0], Integer.parseInt(parts[1])))
            .toList());
        logCallback("assigned", consumer.assignment());
    }

    /** A share consumer acknowledges what it was given at its next poll. */
    void share(List<String> topics) {
        StringDeserializer text = new StringDeserializer();
        try (KafkaShareConsumer<String, String> consumer = new KafkaShareConsumer<>(config, text, text)) {
            consumer.subscribe(topics);
            while (!stopping) work(consumer.poll(Duration.ofMillis(500)).count());
        }
    }

    void process(Consumer<String, String> consumer, ConsumerRecords<String, String> records) {
        work(records.count());
        for (ConsumerRecord<String, String> record : records) {
            if (!record.value().equals(POISON)) continue;
            TopicPartition partition = new TopicPartition(record.topic(), record.partition());
            if (onPoison("overtake")) {
                log("parked", nameOf(partition));
                overtaken.put(partition, record.offset());
                continue;
            }
            if (onPoison("pause")) {
                log("parked", nameOf(partition));
                consumer.pause(List.of(partition));
            } else {
                hang(nameOf(partition));
            }
            consumer.seek(partition, record.offset());
        }
    }

    /** Commits as a parallel consumer does: the first unfinished offset, with what is done beyond it in the metadata. */
    void commitWithProgress(Consumer<?, ?> consumer) {
        if (System.currentTimeMillis() - committedAt < 5000) return;
        committedAt = System.currentTimeMillis();
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
        for (TopicPartition partition : consumer.assignment()) {
            long position = consumer.position(partition);
            long unfinished = overtaken.getOrDefault(partition, position);
            commits.put(partition, new OffsetAndMetadata(unfinished, unfinished == position ? "" : "done up to " + position));
        }
        consumer.commitAsync(commits, null);
    }

    void stream(List<String> topics) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(topics, Consumed.with(Serdes.String(), Serdes.String()))
            .groupByKey()
            .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));
        KafkaStreams streams = new KafkaStreams(builder.build(), config, new DefaultKafkaClientSupplier() {
            @Override
            public Consumer<byte[], byte[]> getConsumer(Map<String, Object> settings) {
                return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()) {
                    @Override
                    public void subscribe(Collection<String> names, ConsumerRebalanceListener own) {
                        super.subscribe(names, new Listener(this, own));
                    }
                };
            }
        });
        streams.start();
        awaitStop();
        if (options.get("streams").equals("leave")) {
            streams.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
        } else {
            streams.close();
        }
    }

    /** Logs the start of each callback, and passes it on to the listener of Streams if there is one. */
    class Listener implements ConsumerRebalanceListener {
        final Consumer<?, ?> consumer;
        final ConsumerRebalanceListener next;

        Listener(Consumer<?, ?> consumer, ConsumerRebalanceListener next) {
            this.consumer = consumer;
            this.next = next;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            assigned(consumer, partitions);
            if (next != null) next.onPartitionsAssigned(partitions);
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            revoked(partitions);
            if (next != null) next.onPartitionsRevoked(partitions);
        }

        @Override
        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            logCallback("lost", partitions);
            if (next != null) next.onPartitionsLost(partitions);
        }
    }
}
