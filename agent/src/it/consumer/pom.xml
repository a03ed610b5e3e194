<?xml version="1.0" encoding="UTF-8"?>
<!-- Somebody else's project: it has no parent, and knows Stackweave only from a repository. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId>
  <artifactId>consumer</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.stackweave</groupId>
      <artifactId>stackweave-jmx-bridge</artifactId>
      <version>${stackweave.version}</version>
    </dependency>
    <dependency>
      <groupId>io.stackweave</groupId>
      <artifactId>stackweave-otel-exporter</artifactId>
      <version>${stackweave.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
