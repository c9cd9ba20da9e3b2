import { type Axis, maxChunks, ownVariables, totalChunks, variableNames } from '../model/axes';
import type { Field } from './yaml-field';

const example = 'year: [1994, 1995], member: {count: 10} or lon: {size: 360, parts: 48}';

// Lists and ranges as R, MATLAB, Python or a shell write them, which YAML would take for a single value.
const looksLikeSeveral = /,|^[-\d.]+(?:[\s;]+[-\d.]+)+$|^\d+\s*(?:\.{2,3}|:)\s*\d+$|^(?:range|seq)\(/;

function readValues(field: Field): string[] {
  const items = field.list();
  if (items.length === 0) field.fail(`an axis needs at least one value. Example: ${example}`);
  return items.map((item) => {
    if (item.isEmpty) item.fail(`a value is missing; write "" for empty text. Example: ${example}`);
    const text = item.text(example);
    if (items.length === 1 && item.isUnquoted && looksLikeSeveral.test(text)) {
      item.fail(
        `${JSON.stringify(text.slice(0, 60))} would be one single value. If that is meant, put it in quotes. For several: ${example}`,
      );
    }
    return text;
  });
}

function readAxis(name: string, field: Field): Axis {
  if (!field.isMap) return { kind: 'values', name, values: readValues(field) };
  const { count, size, parts } = field.keys(['count', 'size', 'parts'], example);
  if (count && !size && !parts) return { kind: 'count', name, count: count.count('count: 10') };
  if (count || !size || !parts) field.fail(`give either count, or both size and parts. Example: ${example}`);
  const axis = { kind: 'parts', name, size: size.count('size: 360'), parts: parts.count('parts: 48') } as const;
  if (axis.parts > axis.size) {
    parts.fail(`${axis.size} elements cannot be cut into ${axis.parts} parts. Example: {size: 360, parts: 48}`);
  }
  return axis;
}

export function readAxes(field: Field | undefined): Axis[] {
  const owners = new Map(ownVariables.map((variable) => [variable, 'chunkwatch']));
  const axes: Axis[] = [];
  for (const [name, value] of field?.entries(`axes: {${example.replace(' or', ',')}}`) ?? []) {
    if (!/^[^\p{Cc}:]{1,100}$/u.test(name)) {
      value.fail(`an axis needs a name of one short line, and a space after its colon. Example: ${example}`);
    }
    const axis = readAxis(name, value);
    for (const variable of variableNames(axis)) {
      const owner = owners.get(variable);
      if (owner) value.fail(`${variable} is already set by ${owner}. Rename this axis. Example: ${name}2`);
      owners.set(variable, `the axis "${name}"`);
    }
    axes.push(axis);
    if (totalChunks(axes) > maxChunks) {
      value.fail(
        `this makes ${totalChunks(axes).toLocaleString('en')} chunks or more, and the limit is ${maxChunks.toLocaleString('en')}. ` +
          'Give each chunk a range of the work. Example: {size: 5000000, parts: 1000}',
      );
    }
  }
  return axes;
}
