<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0
                             https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>whiskrank</groupId>
  <artifactId>whiskrank-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>WhiskRank's plugin for OpenWhisk's controller and invoker</description>

  <modules>
    <module>bridge</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <!-- Akka-era images run Java 11. -->
    <maven.compiler.release>11</maven.compiler.release>
    <!-- build.sh names the actor library and the Scala version, as in akka-2.12. -->
    <plugin.builtFor>none</plugin.builtFor>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.0</version>
          <configuration>
            <showWarnings>true</showWarnings>
            <compilerArgs>
              <arg>-Xlint:all</arg>
              <!-- A cold JVM takes milliseconds to link each dynamic concatenation. -->
              <arg>-XDstringConcat=inline</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.3</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <!-- build.sh names a controller's jars, and gets the plugin with no checks run. -->
    <profile>
      <id>plugin</id>
      <activation>
        <property>
          <name>controller.lib</name>
        </property>
      </activation>
      <modules>
        <module>adapter</module>
      </modules>
      <properties>
        <maven.test.skip>true</maven.test.skip>
      </properties>
    </profile>

    <!-- Without them, the bridge is tested and all sources are checked. -->
    <profile>
      <id>checks</id>
      <activation>
        <property>
          <name>!controller.lib</name>
        </property>
      </activation>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <version>2.46.1</version>
            <inherited>false</inherited>
            <configuration>
              <java>
                <includes>
                  <include>bridge/src/**/*.java</include>
                </includes>
                <googleJavaFormat>
                  <version>1.28.0</version>
                  <reflowLongStrings>true</reflowLongStrings>
                </googleJavaFormat>
              </java>
              <scala>
                <includes>
                  <include>adapter/src/**/*.scala</include>
                </includes>
                <scalafmt>
                  <version>3.8.1</version>
                  <file>${project.basedir}/.scalafmt.conf</file>
                </scalafmt>
              </scala>
            </configuration>
            <executions>
              <execution>
                <phase>verify</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
