# FPC's scheduler or its controller, with nothing added but the script that reads the password.
ARG SERVICE=scheduler
ARG TAG=ef725a6
FROM openwhisk/${SERVICE}:${TAG}
# Only root can read that password.
USER root
COPY testbed/docker/start-openwhisk.sh /whiskrank/
CMD ["bash", "/whiskrank/start-openwhisk.sh", "0"]
