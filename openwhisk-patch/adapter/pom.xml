<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0
                             https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>whiskrank</groupId>
    <artifactId>whiskrank-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>whiskrank-adapter</artifactId>
  <description>
    The load balancer, the invoker, and the one jar that holds it all. build.sh sets controller.lib
    (a folder of jars), controller.era (akka or pekko), controller.limits (plain or intra) and
    scala.compiler.version.
  </description>

  <dependencies>
    <dependency>
      <groupId>whiskrank</groupId>
      <artifactId>whiskrank-bridge</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- OpenWhisk is not published to Maven, and only Ant takes a folder as a class path. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.1.0</version>
        <dependencies>
          <dependency>
            <groupId>org.scala-lang</groupId>
            <artifactId>scala-compiler</artifactId>
            <version>${scala.compiler.version}</version>
          </dependency>
        </dependencies>
        <executions>
          <execution>
            <id>scalac</id>
            <phase>compile</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <path id="libraries">
                  <fileset dir="${controller.lib}" includes="*.jar"/>
                  <path refid="maven.compile.classpath"/>
                </path>
                <path id="sources">
                  <fileset dir="src/main/scala" includes="**/*.scala"/>
                  <fileset dir="src/main/scala-${controller.era}" includes="**/*.scala"/>
                  <fileset dir="src/main/scala-${controller.limits}-limits" includes="**/*.scala"/>
                </path>
                <pathconvert property="sources" refid="sources" pathsep=" ">
                  <map from="${project.basedir}/" to=""/>
                </pathconvert>
                <mkdir dir="${project.build.outputDirectory}"/>
                <java classname="scala.tools.nsc.Main" classpathref="maven.plugin.classpath"
                      dir="${project.basedir}" fork="true" failonerror="true">
                  <jvmarg value="-XX:TieredStopAtLevel=1"/>
                  <arg line="-release ${maven.compiler.release} -deprecation -feature -Xlint"/>
                  <arg value="-classpath"/>
                  <arg pathref="libraries"/>
                  <arg value="-d"/>
                  <arg file="${project.build.outputDirectory}"/>
                  <arg line="${sources}"/>
                </java>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>

      <!-- The controller's jars come first on its class path, and would win every clash. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/whiskrank-plugin.jar</outputFile>
              <artifactSet>
                <excludes>
                  <!-- Jedis logs through the controller's own SLF4J. -->
                  <exclude>org.slf4j:*</exclude>
                  <exclude>com.google.errorprone:*</exclude>
                </excludes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>redis.clients</pattern>
                  <shadedPattern>whiskrank.shaded.redis</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.gson</pattern>
                  <shadedPattern>whiskrank.shaded.gson</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.pool2</pattern>
                  <shadedPattern>whiskrank.shaded.pool2</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.json</pattern>
                  <shadedPattern>whiskrank.shaded.json</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <transformer
                 implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <manifestEntries>
                    <Implementation-Title>WhiskRank</Implementation-Title>
                    <Implementation-Version>${project.version}</Implementation-Version>
                    <WhiskRank-Era>${controller.era}</WhiskRank-Era>
                    <WhiskRank-Scala>${scala.compiler.version}</WhiskRank-Scala>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
