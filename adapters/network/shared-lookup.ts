import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';

type Listener = Parameters<LookupFunction>[2];

const listenersByQuestion = new Map<string, Listener[]>();

/**
 * A socket's `lookup` that joins one of the same name that is under way. Node runs only two at a
 * time and cannot cancel them, and a dead host's name may take 10 s to fail. Retries of that name
 * would otherwise queue up without end, ahead of every other name.
 */
export const sharedLookup: LookupFunction = (host, options, listener) => {
  const question = JSON.stringify([host, options]);
  const waiting = listenersByQuestion.get(question);
  if (waiting) return void waiting.push(listener);
  const listeners = [listener];
  listenersByQuestion.set(question, listeners);
  lookup(host, options, (...answer) => {
    listenersByQuestion.delete(question);
    for (const one of listeners) one(...answer);
  });
};
