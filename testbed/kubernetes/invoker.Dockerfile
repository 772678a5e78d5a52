# The image selects the plugin itself, so a release that names the stock invoker stays as it is.
ARG TAG=ef725a6
FROM openwhisk/controller:${TAG} AS stock

FROM maven:3.9-eclipse-temurin-17 AS plugin
COPY --from=stock /controller/lib /controller-lib
COPY openwhisk-patch /openwhisk-patch
RUN bash /openwhisk-patch/build.sh /controller-lib /whiskrank-plugin.jar

FROM openwhisk/invoker:${TAG}
COPY --from=plugin /whiskrank-plugin.jar /invoker/ext-lib/
ENV CONFIG_whisk_spi_InvokerProvider=org.apache.openwhisk.core.invoker.WhiskRankInvoker
