import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.common.TopicPartition;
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

/** Runs Java consumers, share consumers and Streams apps as threads. host_test.go describes the commands and the output. */
public class Members {
    public static void main(String[] args) throws Exception {
        Map<String, Member> members = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            List<String> words = List.of(line.split(" "));
            String name = words.get(1);
            switch (words.get(0)) {
                case "start" -> {
                    members.put(name, new Member(name, words.subList(2, words.size())));
                    members.get(name).start();
                }
                case "slow" -> members.get(name).slow = true;
                case "stop" -> members.get(name).stopping = true;
                default -> throw new IllegalArgumentException(line);
            }
        }
        Runtime.getRuntime().halt(0);
    }

    static class Member extends Thread {
        final Properties config = new Properties();
        final Map<String, String> options = new HashMap<>();
        volatile boolean slow, stopping;
        String memberId = "";
        /** When a slow member next hangs. It does so once for each time that it is given partitions. */
        long hangAt = Long.MAX_VALUE;

        Member(String name, List<String> settings) {
            super(name);
            for (String setting : settings) {
                String[] pair = setting.split("=", 2);
                if (pair[0].contains(".")) config.put(pair[0], pair[1]);
                else options.put(pair[0], pair[1]);
            }
        }

        long millis(String option) {
            return Long.parseLong(options.get(option));
        }

        void log(String what, String detail) {
            long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
            System.out.println(now + " " + getName() + " " + what + " " + detail.replace('\n', ' '));
        }

        void logMemberId(Consumer<?, ?> consumer) {
            String id = consumer.groupMetadata().memberId();
            if (!id.isEmpty() && !id.equals(memberId)) log("member_id", id);
            memberId = id;
        }

        static void pause(long millis) {
            try {
                Thread.sleep(millis);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }

        @Override
        public void run() {
            try {
                List<String> topics = List.of(options.get("topics").split(","));
                if (options.containsKey("streams")) stream(topics);
                else if (options.containsKey("share")) share(topics);
                else consume(topics);
            } catch (RuntimeException e) {
                log("failed", e.toString());
            }
            log("closed", "");
        }

        void consume(List<String> topics) {
            StringDeserializer text = new StringDeserializer();
            try (Consumer<String, String> consumer = new KafkaConsumer<>(config, text, text)) {
                consumer.subscribe(topics, new Listener(consumer, null));
                while (!stopping) {
                    ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(500));
                    logMemberId(consumer);
                    if (!records.isEmpty()) process(consumer, records);
                }
            }
        }

        /** A share consumer acknowledges what it was given at its next poll. */
        void share(List<String> topics) {
            StringDeserializer text = new StringDeserializer();
            try (KafkaShareConsumer<String, String> consumer = new KafkaShareConsumer<>(config, text, text)) {
                consumer.subscribe(topics);
                while (!stopping) pause(consumer.poll(Duration.ofMillis(500)).count() * millis("work"));
            }
        }

        void process(Consumer<String, String> consumer, ConsumerRecords<String, String> records) {
            pause(records.count() * millis("work"));
            if (slow && System.currentTimeMillis() >= hangAt) {
                hangAt = Long.MAX_VALUE;
                hang("");
            }
            for (ConsumerRecord<String, String> record : records) {
                if (record.value().equals("poison")) {
                    hang(record.topic() + ":" + record.partition());
                    consumer.seek(new TopicPartition(record.topic(), record.partition()), record.offset());
                }
            }
        }

        void hang(String partition) {
            log("hang", partition);
            pause(millis("hang"));
            log("resumed", "");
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
            while (!stopping) pause(200);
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

            void logCallback(String what, Collection<TopicPartition> partitions) {
                log(what, partitions.stream().map(p -> p.topic() + ":" + p.partition()).collect(Collectors.joining(" ")));
            }

            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                logCallback("assigned", partitions);
                logMemberId(consumer);
                if (!partitions.isEmpty()) hangAt = System.currentTimeMillis() + millis("hang_after");
                if (next != null) next.onPartitionsAssigned(partitions);
            }

            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                logCallback("revoked", partitions);
                if (!partitions.isEmpty()) pause(millis("revoke"));
                if (next != null) next.onPartitionsRevoked(partitions);
            }

            @Override
            public void onPartitionsLost(Collection<TopicPartition> partitions) {
                logCallback("lost", partitions);
                if (next != null) next.onPartitionsLost(partitions);
            }
        }
    }
}
