<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.stackweave</groupId>
    <artifactId>stackweave-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>stackweave-jmx-bridge</artifactId>
  <description>MBeans, Micrometer meters and captures that trigger themselves</description>

  <dependencies>
    <dependency>
      <groupId>io.stackweave</groupId>
      <artifactId>stackweave-observability-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Spring Boot 3.5's version, the oldest that this must run with. -->
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>1.15.12</version>
    </dependency>

    <dependency>
      <groupId>io.stackweave</groupId>
      <artifactId>stackweave-test-support</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
