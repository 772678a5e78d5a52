// None of these ships types.
declare module 'kafkajs-snappy' {
  export default function snappyCodec(): { decompress(batch: Buffer): Promise<Buffer> };
}

declare module 'lz4js' {
  export function decompress(frame: Uint8Array): Uint8Array;
}

declare module 'kafkajs/src/network/requestQueue' {
  export default class RequestQueue {
    pending: unknown[];
    scheduleCheckPendingRequests(): void;
  }
}
