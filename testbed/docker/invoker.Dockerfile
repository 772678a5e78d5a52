ARG TAG=ef725a6
FROM docker:28-cli AS docker

FROM openwhisk/invoker:${TAG}
# Current engines refuse the client that the image comes with.
COPY --from=docker /usr/local/bin/docker /usr/bin/docker
COPY testbed/docker/start-invoker.sh testbed/docker/start-openwhisk.sh /whiskrank/
CMD ["bash", "/whiskrank/start-invoker.sh"]
