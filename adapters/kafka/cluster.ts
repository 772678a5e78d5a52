import { decompress as decompressZstd } from 'fzstd';
import { CompressionCodecs, CompressionTypes, Kafka, logLevel } from 'kafkajs';
import type { Cluster } from 'kafkajs';
import snappyCodec from 'kafkajs-snappy';
import { decompress as decompressLz4 } from 'lz4js';
import { clusterOf } from './kafkajs-workarounds';
import type { KafkaAccess } from './settings';

const CONNECTION_TIMEOUT_MS = 3000;
const REQUEST_TIMEOUT_MS = 5000;
const NEXT_BROKER_DELAY_MS = 50;

// OpenWhisk compresses nothing unless its producer or the topic is set to. kafkajs has only gzip.
CompressionCodecs[CompressionTypes.Snappy] = snappyCodec;
CompressionCodecs[CompressionTypes.LZ4] = () => decoderOf(decompressLz4);
CompressionCodecs[CompressionTypes.ZSTD] = () => decoderOf(decompressZstd);

/** kafkajs's connections and metadata, not yet connected, and without a consumer group. */
export function createCluster(access: KafkaAccess): Cluster {
  const kafka = new Kafka({
    ...access,
    clientId: 'whiskrank',
    connectionTimeout: CONNECTION_TIMEOUT_MS,
    requestTimeout: REQUEST_TIMEOUT_MS,
    // Each retry goes to the next broker of the list.
    retry: {
      retries: access.brokers.length - 1,
      initialRetryTime: NEXT_BROKER_DELAY_MS,
      maxRetryTime: NEXT_BROKER_DELAY_MS,
    },
    logLevel: logLevel.NOTHING,
  });
  // The topic is OpenWhisk's to create, with its own retention.
  return clusterOf(kafka, { allowAutoTopicCreation: false });
}

function decoderOf(decompress: (batch: Uint8Array) => Uint8Array): object {
  return { decompress: (batch: Buffer) => Buffer.from(decompress(batch)) };
}
