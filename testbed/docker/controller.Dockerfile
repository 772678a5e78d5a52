ARG TAG=ef725a6
FROM openwhisk/controller:${TAG} AS stock

# The plugin fits one actor library and one Scala version, so it is built against this image's jars.
FROM maven:3.9-eclipse-temurin-17 AS plugin
COPY --from=stock /controller/lib /controller-lib
COPY openwhisk-patch /openwhisk-patch
RUN bash /openwhisk-patch/build.sh /controller-lib /whiskrank-plugin.jar

FROM stock
COPY --from=plugin /whiskrank-plugin.jar /whiskrank/
COPY testbed/docker/start-controller.sh testbed/docker/start-openwhisk.sh /whiskrank/
CMD ["bash", "/whiskrank/start-controller.sh"]
