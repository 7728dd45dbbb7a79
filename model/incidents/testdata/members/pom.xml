<?xml version="1.0" encoding="UTF-8"?>
<!-- Nothing is built from this file: it lists the jars that the Java members need beside the broker's. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>partiscope</groupId>
  <artifactId>member-jars</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-runtime</artifactId>
      <version>4.4.0</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.kafka</groupId>
      <artifactId>spring-kafka</artifactId>
      <version>4.2.1</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.8.1</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <!-- The broker's jars have the client and the logger. -->
          <excludeArtifactIds>kafka-clients,slf4j-api,log4j-slf4j-impl</excludeArtifactIds>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
