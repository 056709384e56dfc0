<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.slotwarden</groupId>
    <artifactId>slotwarden-ssh-agent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>slotwarden-daemon</artifactId>
  <description>The node agent: acting, recording, serving.</description>

  <dependencies>
    <dependency>
      <groupId>org.slotwarden</groupId>
      <artifactId>slotwarden-core</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <finalName>slotwarden-daemon</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
