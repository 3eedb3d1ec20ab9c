// A model's nodes, computed on demand from those that are known.
import { type Table, tableOf } from '../data/frame.js';
import { type FeaturesSpec, type InputSpec, inputTable, type SpectrumSpec } from '../data/inputs.js';
import { applyStep, type Fitted } from '../steps/apply.js';
import { stepNamed } from '../steps/registry.js';
import type { RowFaults, Transform, Value, ValueKind } from '../steps/step.js';
import type { Carrying } from '../steps/transfer.js';
import type { BackgroundTable, FittedNode, ModelContent } from './fitted.js';

export type StepNode = Fitted & { parent: number };

/** From the node's input down to the node. */
export function pathTo(nodes: FittedNode[], node: number): number[] {
  const own = nodes[node];
  return 'input' in own ? [node] : [...pathTo(nodes, own.parent), node];
}

/** After a transfer, it is the input as the model was trained on it. */
export function inputOf(model: ModelContent, node: number): InputSpec {
  const own = model.nodes[node];
  if ('input' in own) return model.inputs.find(({ name }) => name === own.input) as InputSpec;
  return own.step === 'transfer' ? (own.state as Carrying).spec : inputOf(model, own.parent);
}

/** The input whose SNV a node is, if it is one. */
export function inputUnderSnv(nodes: FittedNode[], node: number): string | undefined {
  const own = nodes[node];
  const parent = 'step' in own && own.step === 'snv' ? nodes[own.parent] : undefined;
  return parent && 'input' in parent ? parent.input : undefined;
}

export function gives(node: FittedNode, kind: ValueKind): boolean {
  return 'step' in node && stepNamed<Transform>(node.step).gives === kind;
}

export class NodeValues {
  readonly faults: RowFaults = new Map();
  readonly #nodes: FittedNode[];
  readonly #known: Map<number, Value>;

  constructor(nodes: FittedNode[], known: Iterable<readonly [number, Value]>) {
    this.#nodes = nodes;
    this.#known = new Map(known);
  }

  static ofInputs(nodes: FittedNode[], frames: Map<string, Value>): NodeValues {
    return new NodeValues(
      nodes,
      nodes.flatMap((own, node) => ('input' in own ? [[node, frames.get(own.input) as Value] as const] : [])),
    );
  }

  static ofBackground(model: ModelContent, background: BackgroundTable[]): NodeValues {
    const table = ({ node, data, names }: BackgroundTable): Table =>
      names ? tableOf(data, names) : inputTable(inputOf(model, node) as SpectrumSpec | FeaturesSpec, data);
    return new NodeValues(
      model.nodes,
      background.map((stored) => [stored.node, table(stored)]),
    );
  }

  async at<Kind extends Value = Table>(node: number): Promise<Kind> {
    if (!this.#known.has(node)) {
      const step = this.#nodes[node] as StepNode;
      this.#known.set(node, await applyStep(step, await this.at<Value>(step.parent), this.faults));
    }
    return this.#known.get(node) as Kind;
  }

  async tables(nodes: readonly number[]): Promise<Table[]> {
    const tables: Table[] = [];
    for (const node of nodes) tables.push(await this.at(node));
    return tables;
  }
}
