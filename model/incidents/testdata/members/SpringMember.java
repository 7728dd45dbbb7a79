import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.ConsumerAwareRebalanceListener;
import org.springframework.kafka.listener.ContainerProperties;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.KafkaMessageListenerContainer;
import org.springframework.kafka.listener.MessageListener;

/** A listener container of spring-kafka. It commits after each poll, and skips a record that has failed ten times. */
class SpringMember extends Member implements MessageListener<String, String>, ConsumerAwareRebalanceListener {
    SpringMember(String name, Map<String, String> settings) {
        super(name, settings);
    }

    @Override
    void serve(List<String> topics) {
        Map<String, Object> settings = new HashMap<>();
        config.forEach((key, value) -> settings.put((String) key, value));
        ContainerProperties properties = new ContainerProperties(topics.toArray(String[]::new));
        properties.setMessageListener(this);
        properties.setConsumerRebalanceListener(this);
        KafkaMessageListenerContainer<String, String> container = new KafkaMessageListenerContainer<>(
            new DefaultKafkaConsumerFactory<>(settings, new StringDeserializer(), deserializer()), properties);
        container.setCommonErrorHandler(new DefaultErrorHandler((record, error) -> log("skipped", "")));
        container.start();
        awaitStop();
        container.stop();
    }

    @Override
    public void onMessage(ConsumerRecord<String, String> record) {
        work(1);
        if (!record.value().equals(POISON)) return;
        if (onPoison("hang")) hang(nameOf(new TopicPartition(record.topic(), record.partition())));
        throw new IllegalStateException("cannot process the record");
    }

    @Override
    public void onPartitionsAssigned(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        assigned(consumer, partitions);
    }

    @Override
    public void onPartitionsRevokedBeforeCommit(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        revoked(partitions);
    }

    @Override
    public void onPartitionsLost(Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
        logCallback("lost", partitions);
    }
}
