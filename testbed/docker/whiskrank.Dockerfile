FROM docker:28-cli AS docker

FROM node:20-bookworm-slim AS build
WORKDIR /whiskrank
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

# One image serves the agent, the collectors and the testbed's own services.
FROM node:20-bookworm-slim
WORKDIR /whiskrank
COPY --from=docker /usr/local/bin/docker /usr/local/bin/docker
COPY --from=build /whiskrank/node_modules node_modules
COPY --from=build /whiskrank/package.json ./
COPY --from=build /whiskrank/dist dist
COPY models models
COPY testbed/docker/start-collector.sh ./
RUN chmod -R a+rX package.json models start-collector.sh \
  && chmod +x dist/cli/main.js dist/live/testbed-services/main.js \
  && ln -s /whiskrank/dist/cli/main.js /usr/local/bin/whiskrank \
  && ln -s /whiskrank/dist/live/testbed-services/main.js /usr/local/bin/testbed \
  && install -d -o node -g node /trajectories
USER node
CMD ["whiskrank", "agent"]
