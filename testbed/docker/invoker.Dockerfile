ARG TAG=ef725a6
FROM docker:28-cli AS docker

FROM openwhisk/controller:${TAG} AS stock

# The same steps as for the controller, whose jars include the invoker's. So it is built only once.
FROM maven:3.9-eclipse-temurin-17 AS plugin
COPY --from=stock /controller/lib /controller-lib
COPY openwhisk-patch /openwhisk-patch
RUN bash /openwhisk-patch/build.sh /controller-lib /whiskrank-plugin.jar

FROM openwhisk/invoker:${TAG}
# Current engines refuse the client that the image comes with.
RUN rm -f /usr/bin/docker
COPY --from=docker /usr/local/bin/docker /usr/local/bin/docker
COPY --from=plugin /whiskrank-plugin.jar /whiskrank/
COPY testbed/docker/start-invoker.sh testbed/docker/run-invoker.sh testbed/docker/start-openwhisk.sh \
  testbed/docker/docker-without-files.sh /whiskrank/
CMD ["bash", "/whiskrank/start-invoker.sh"]
