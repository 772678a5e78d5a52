ARG TAG=ef725a6
FROM docker:28-cli AS docker

FROM openwhisk/invoker:${TAG}
# Current engines refuse the client that the image comes with.
RUN rm -f /usr/bin/docker
COPY --from=docker /usr/local/bin/docker /usr/local/bin/docker
COPY testbed/docker/start-invoker.sh testbed/docker/run-invoker.sh testbed/docker/start-openwhisk.sh \
  testbed/docker/docker-without-files.sh /whiskrank/
CMD ["bash", "/whiskrank/start-invoker.sh"]
