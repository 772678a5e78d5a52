import { onnx } from 'onnx-proto';

const IR_VERSION = 8;
/** The last opset in which `ReduceSum` takes its axes as an attribute. */
const OPSET_VERSION = 12;
const { FLOAT } = onnx.TensorProto.DataType;
const { INT, INTS } = onnx.AttributeProto.AttributeType;

/** A name stands for a dimension that is fixed only when the graph runs. */
type Shape = readonly (number | string)[];

/** Writes a float32 ONNX graph. Each method returns the name of the value that it adds. */
export class GraphBuilder {
  private readonly node: onnx.INodeProto[] = [];
  private readonly inputs: onnx.IValueInfoProto[] = [];
  private readonly outputs: onnx.IValueInfoProto[] = [];
  private readonly initializer: onnx.ITensorProto[] = [];

  constructor(private readonly name: string) {}

  input(name: string, shape: Shape): string {
    this.inputs.push(describe(name, shape));
    return name;
  }

  constant(name: string, shape: readonly number[], values: Iterable<number>): string {
    this.initializer.push({ name, dataType: FLOAT, dims: [...shape], floatData: [...values] });
    return name;
  }

  op(opType: string, input: string[], attributes: Record<string, number | number[]> = {}): string {
    const name = `${opType}_${this.node.length}`;
    const attribute = Object.entries(attributes).map(([key, value]) =>
      Array.isArray(value)
        ? { name: key, type: INTS, ints: value }
        : { name: key, type: INT, i: value },
    );
    this.node.push({ name, opType, input, output: [name], attribute });
    return name;
  }

  output(name: string, value: string, shape: Shape): void {
    this.node.push({ name, opType: 'Identity', input: [value], output: [name] });
    this.outputs.push(describe(name, shape));
  }

  encode(metadata: Readonly<Record<string, string>> = {}): Uint8Array {
    const { name, node, initializer } = this;
    return onnx.ModelProto.encode({
      irVersion: IR_VERSION,
      opsetImport: [{ domain: '', version: OPSET_VERSION }],
      producerName: 'whiskrank',
      graph: { name, node, initializer, input: this.inputs, output: this.outputs },
      metadataProps: Object.entries(metadata).map(([key, value]) => ({ key, value })),
    }).finish();
  }
}

function describe(name: string, shape: Shape): onnx.IValueInfoProto {
  const dim = shape.map((size) =>
    typeof size === 'string' ? { dimParam: size } : { dimValue: size },
  );
  return { name, type: { tensorType: { elemType: FLOAT, shape: { dim } } } };
}
