# One Apache Kafka node on 127.0.0.1:9092. See docs/real-kafka.md.
name: partiscope

services:
  kafka:
    image: apache/kafka:4.4.0
    ports:
      # There is no authentication, so keep it off the network.
      - "127.0.0.1:9092:9092"
    env_file:
      - single-node.env
      - teaching.env
    environment:
      # A published port arrives on the container's own address, not its loopback.
      KAFKA_LISTENERS: PLAINTEXT://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://127.0.0.1:9092
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_HEAP_OPTS: -Xmx512m
      CLUSTER_ID: cGFydGlzY29wZS1rYWZrYQ
    healthcheck:
      # Asking for a group makes Kafka create and load the offsets topic, so
      # "not found" means that the coordinator is up. No group is left behind.
      test:
        - CMD-SHELL
        - >-
          /opt/kafka/bin/kafka-consumer-groups.sh --bootstrap-server 127.0.0.1:9092
          --timeout 20000 --describe --group ready 2>&1 | grep -q 'Group ready not found'
      # Each check starts a JVM, so they are spaced out.
      interval: 15s
      timeout: 30s
      retries: 3
      start_period: 90s
