// A consumer that takes one message and stops polling. At a line on its standard
// input it commits, and polls again. Arguments: TOPIC NAME=VALUE...
import java.time.Duration;
import java.util.*;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

public class Overdue implements ConsumerRebalanceListener {
    public static void main(String[] args) throws Exception {
        var properties = new Properties();
        for (var setting : Arrays.copyOfRange(args, 1, args.length)) {
            properties.put(setting.split("=")[0], setting.split("=")[1]);
        }
        var consumer = new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer());
        consumer.subscribe(List.of(args[0]), new Overdue());
        while (consumer.poll(Duration.ofMillis(100)).isEmpty()) {}
        print("frozen", List.of());
        System.in.read();
        try {
            consumer.commitSync();
            print("commit_accepted", List.of());
        } catch (CommitFailedException e) {
            System.out.println(e);
            print("commit_refused", List.of());
        }
        while (true) {
            consumer.poll(Duration.ofMillis(100));
        }
    }

    public void onPartitionsAssigned(Collection<TopicPartition> partitions) { print("assigned", partitions); }
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) { print("revoked", partitions); }
    public void onPartitionsLost(Collection<TopicPartition> partitions) { print("lost", partitions); }

    // The form is that of Kafka's VerifiableConsumer.
    static void print(String name, Collection<TopicPartition> partitions) {
        var list = partitions.stream()
            .map(p -> "{\"topic\":\"" + p.topic() + "\",\"partition\":" + p.partition() + "}")
            .collect(Collectors.joining(","));
        System.out.println("{\"name\":\"partitions_" + name + "\",\"partitions\":[" + list + "]}");
    }
}
