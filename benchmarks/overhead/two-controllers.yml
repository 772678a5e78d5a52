# What time-overhead.ts lays over docker-compose.yml: a second controller, not clustered with the first.
services:
  second-controller:
    extends: { file: docker-compose.yml, service: controller }
    build: !reset null
    command: [bash, /whiskrank/start-controller.sh, '1']
    environment:
      WHISKRANK_BALANCER: ${WHISKRANK_SECOND_BALANCER:-stock}
    ports: !override ['127.0.0.1::8080']
