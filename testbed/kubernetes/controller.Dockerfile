# The chart runs /init.sh itself and mounts no volume, so the jar has to be in its place already.
ARG TAG=ef725a6
FROM openwhisk/controller:${TAG} AS stock

FROM maven:3.9-eclipse-temurin-17 AS plugin
COPY --from=stock /controller/lib /controller-lib
COPY openwhisk-patch /openwhisk-patch
RUN bash /openwhisk-patch/build.sh /controller-lib /whiskrank-plugin.jar

FROM stock
COPY --from=plugin /whiskrank-plugin.jar /controller/ext-lib/
