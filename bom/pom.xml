<?xml version="1.0" encoding="UTF-8"?>
<!-- It has no parent, whose managed versions would reach the projects that import it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.stackweave</groupId>
  <artifactId>stackweave-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>
  <name>Stackweave bill of materials</name>
  <description>One version for all of Stackweave's artifacts</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.stackweave</groupId>
        <artifactId>stackweave-agent</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.stackweave</groupId>
        <artifactId>stackweave-jmx-bridge</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.stackweave</groupId>
        <artifactId>stackweave-observability-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.stackweave</groupId>
        <artifactId>stackweave-otel-exporter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.stackweave</groupId>
        <artifactId>stackweave-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
