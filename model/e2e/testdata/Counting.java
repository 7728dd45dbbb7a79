import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;

/**
 * A Streams app on the streams protocol: Counting BROKER APPLICATION STATE_DIR TOPIC...
 * It counts the topics' records through a repartition topic. Each line of its input is
 * "start NAME THREADS" or "stop NAME", and each name is an instance with a process id of its own.
 */
public class Counting {
    static final AtomicLong seen = new AtomicLong();

    public static void main(String[] args) throws Exception {
        Map<String, KafkaStreams> instances = new HashMap<>();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            if (words[0].equals("start")) {
                instances.put(words[1], start(args, words[1], words[2]));
            } else {
                instances.remove(words[1]).close();
            }
        }
        Runtime.getRuntime().halt(0);
    }

    static KafkaStreams start(String[] args, String name, String threads) {
        Properties settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        settings.put("application.id", args[1]);
        settings.put("state.dir", args[2] + "/" + name);
        settings.put("client.id", name);
        settings.put("num.stream.threads", threads);
        settings.put("group.protocol", "streams");
        settings.put("commit.interval.ms", "1000");
        settings.put("default.key.serde", Serdes.StringSerde.class);
        settings.put("default.value.serde", Serdes.StringSerde.class);
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(List.of(args).subList(3, args.length))
            .groupBy((key, value) -> String.valueOf(seen.getAndIncrement() % 100))
            .count(Materialized.as(Stores.inMemoryKeyValueStore("counts")));
        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        streams.start();
        return streams;
    }
}
