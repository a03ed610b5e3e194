<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.stackweave</groupId>
    <artifactId>stackweave-parent</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>stackweave-linker</artifactId>
  <description>The last step in the build of the agent's jar; no part of it</description>

  <dependencies>
    <dependency>
      <groupId>org.ow2.asm</groupId>
      <artifactId>asm-commons</artifactId>
      <version>${asm.version}</version>
    </dependency>
  </dependencies>
</project>
