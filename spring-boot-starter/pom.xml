<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.stackweave</groupId>
    <artifactId>stackweave-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>stackweave-spring-boot-starter</artifactId>
  <description>Auto-configuration and an actuator endpoint, for Spring Boot 3.5 and 4</description>

  <properties>
    <!-- Compiled against the oldest Boot. An application's own Boot decides what it runs with. -->
    <boot3.version>3.5.16</boot3.version>
    <boot4.version>4.2.1</boot4.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.stackweave</groupId>
      <artifactId>stackweave-jmx-bridge</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.stackweave</groupId>
      <artifactId>stackweave-otel-exporter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
      <version>${boot3.version}</version>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk-common</artifactId>
      <version>1.49.0</version>
      <optional>true</optional>
    </dependency>
    <!-- The endpoint's headers are set by a filter, for whichever web stack the application has. -->
    <dependency>
      <groupId>jakarta.servlet</groupId>
      <artifactId>jakarta.servlet-api</artifactId>
      <version>6.0.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webflux</artifactId>
      <version>${boot3.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-security</artifactId>
      <version>${boot3.version}</version>
      <scope>provided</scope>
    </dependency>
    <!-- Spring's Nullable refers to it, and javac warns when it cannot follow. -->
    <dependency>
      <groupId>com.google.code.findbugs</groupId>
      <artifactId>jsr305</artifactId>
      <version>3.0.2</version>
      <scope>provided</scope>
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
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <!-- No descriptor: Spring has none, and Boot 3 and 4 keep what we use in different jars. -->
            <manifestEntries>
              <Automatic-Module-Name>stackweave.spring.boot.starter</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <boot3.version>${boot3.version}</boot3.version>
            <boot4.version>${boot4.version}</boot4.version>
            <maven.home>${maven.home}</maven.home>
            <maven.repository>${settings.localRepository}</maven.repository>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
