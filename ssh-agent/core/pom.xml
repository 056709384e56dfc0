<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.slotwarden</groupId>
    <artifactId>slotwarden-ssh-agent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>slotwarden-core</artifactId>
  <description>Reading and judging: no writes, sockets or threads.</description>

  <dependencies>
    <dependency>
      <groupId>org.slotwarden</groupId>
      <artifactId>slotwarden-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-compress</artifactId>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
