// What would break a program that was written for an earlier version. Each function gives a list of such breaks.
import { isDeepStrictEqual } from 'node:util';

/** One for each type that a JSON Schema allows. */
const variantsOf = (schema) =>
  (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema.type].flat().map((type) => ({ ...schema, type }));

const isWithin = (a, b) => b.type === undefined || a.type === b.type || (a.type === 'integer' && b.type === 'number');

function* inputBreaks(old, now) {
  for (const key of now.required ?? []) if (!old.required?.includes(key)) yield `.${key} is now required`;
  for (const limit of ['minimum', 'minLength', 'minItems'])
    if (now[limit] > (old[limit] ?? -Infinity)) yield ` has a higher ${limit}`;
  for (const limit of ['maximum', 'maxLength', 'maxItems'])
    if (now[limit] < (old[limit] ?? Infinity)) yield ` has a lower ${limit}`;
  if (now.pattern && now.pattern !== old.pattern) yield ' has another pattern';
  if (now.enum && !old.enum) yield ' now has choices';
  if ('default' in old && !isDeepStrictEqual(now.default, old.default)) yield ' has another default';
  if (now.additionalProperties === false && old.additionalProperties !== false) yield ' refuses further keys';
}

function* outputBreaks(old, now) {
  for (const key of old.required ?? []) if (!now.required?.includes(key)) yield `.${key} may be missing`;
}

function* variantBreaks(old, now, way) {
  yield* (way === 'input' ? inputBreaks : outputBreaks)(old, now);
  for (const value of old.enum ?? []) if (now.enum && !now.enum.includes(value)) yield ` lacks the value ${value}`;
  const parts = [
    ...Object.keys(old.properties ?? {}).map((key) => [`.${key}`, old.properties[key], now.properties?.[key]]),
    ...(old.prefixItems ?? []).map((item, i) => [`[${i}]`, item, now.prefixItems?.[i]]),
    ['[]', old.items, now.items],
    ['.*', old.additionalProperties, now.additionalProperties],
  ];
  for (const [step, was, is] of parts.filter(([, was]) => typeof was === 'object'))
    for (const found of schemaBreaks(was, is, way)) yield step + found;
}

/** An input may be widened, and an output may get further keys and further choices. */
export function schemaBreaks(old, now, way: 'input' | 'output'): string[] {
  if (!now) return [' is gone'];
  const [before, after] = [variantsOf(old), variantsOf(now)];
  const fits = (was, is) => (way === 'input' ? isWithin(was, is) : isWithin(is, was));
  const lost = before.flatMap((was) => {
    const each = after.filter((is) => fits(was, is)).map((is) => [...variantBreaks(was, is, way)]);
    const [fewest] = each.sort((a, b) => a.length - b.length);
    return fewest ?? (way === 'output' && was.type === 'null' ? [] : ` is no longer ${was.type}`);
  });
  const strange = way === 'output' ? after.filter((is) => !before.some((was) => fits(was, is))) : [];
  return [...lost, ...strange.map(({ type }) => ` may now be ${type}`)];
}

const jsonOf = (part) => part?.content?.['application/json']?.schema;
const objectOf = (properties, required) => ({ type: 'object', properties, required });

/** Its query and its body, as one schema. */
function requestOf({ parameters = [], requestBody }) {
  const named = parameters.map(({ name, schema }) => [name, schema]);
  const required = parameters.filter((one) => one.required && one.in !== 'path').map(({ name }) => name);
  const query = objectOf(Object.fromEntries(named), required);
  return objectOf({ query, ...(requestBody && { body: jsonOf(requestBody) }) }, requestBody?.required ? ['body'] : []);
}

/** Between the `paths` of two OpenAPI documents. */
export function routeBreaks(old, now): string[] {
  return Object.entries(old).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, was]) => {
      const is = now[path]?.[method];
      if (!is) return `${method} ${path} is gone`;
      const answers = Object.entries(was.responses).flatMap(([status, answer]) =>
        schemaBreaks(jsonOf(answer), jsonOf(is.responses[status]), 'output').map((found) => status + found),
      );
      const request = schemaBreaks(requestOf(was), requestOf(is), 'input').map((found) => `request${found}`);
      return [...request, ...answers].map((found) => `${method} ${path}: ${found}`);
    }),
  );
}

/** Between two real answers. Where the old one has a type, as in "<number>", any such value will do. */
export function answerBreaks(old, now, path = ''): string[] {
  if (now === undefined) return [`${path} is gone`];
  if (old === null || now === old || old === `<${typeof now}>`) return [];
  if (typeof old !== 'object' || now === null || old.constructor !== now.constructor)
    return [`${path} was ${JSON.stringify(old)}, and is ${JSON.stringify(now)}`];
  return Object.keys(old).flatMap((key) => answerBreaks(old[key], now[key], `${path}.${key}`));
}
