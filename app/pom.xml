<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.slotwarden</groupId>
    <artifactId>slotwarden</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>slotwarden-app</artifactId>
  <description>The console, and the same features as a command line.</description>

  <dependencies>
    <dependency>
      <groupId>org.slotwarden</groupId>
      <artifactId>slotwarden-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slotwarden</groupId>
      <artifactId>slotwarden-styles</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slotwarden</groupId>
      <artifactId>slotwarden-simulator</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjfx</groupId>
      <artifactId>javafx-controls</artifactId>
    </dependency>
    <dependency>
      <groupId>org.controlsfx</groupId>
      <artifactId>controlsfx</artifactId>
    </dependency>
    <dependency>
      <groupId>com.hierynomus</groupId>
      <artifactId>sshj</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slotwarden</groupId>
      <artifactId>slotwarden-lab</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testfx</groupId>
      <artifactId>testfx-junit5</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>slotwarden-app</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
      </plugin>
    </plugins>
  </build>
</project>
