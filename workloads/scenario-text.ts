import { Document, isSeq, type YAMLMap } from 'yaml';

/** YAML with a line for each group of invokers and each function. */
export function scenarioText(scenario: object): string {
  const document = new Document(scenario, { aliasDuplicateObjects: false });
  for (const key of ['invokers', 'functions']) {
    const list = document.get(key);
    if (isSeq<YAMLMap>(list)) for (const item of list.items) item.flow = true;
  }
  return document.toString({ lineWidth: 0 });
}
