import Ajv from 'ajv/dist/2020';
import addFormats from 'ajv-formats';

/** Checks that throw where an answer or a webhook departs from this OpenAPI document. */
export function checksOf(document) {
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true }));
  const compiled = new Map();

  function match(schema, value, what) {
    if (!compiled.has(schema))
      compiled.set(schema, ajv.compile({ ...schema, components: document.components }));
    const validate = compiled.get(schema);
    if (!validate(value))
      throw new Error(`${what}: ${ajv.errorsText(validate.errors)} in ${JSON.stringify(value)}`);
  }

  function matchMessage(declaredHeaders, content, { headers, body }, what) {
    for (const [name, { required, schema }] of declaredHeaders) {
      if (required || headers.has(name)) match(schema, headers.get(name), `${what}, header ${name}`);
    }
    if (!content && body === '') return;
    const declared = content?.[headers.get('content-type')?.split(';')[0]];
    if (!declared) throw new Error(`${what}: the content type is not declared`);
    match(declared.schema, body, what);
  }

  const routingError = {
    content: { 'application/json': { schema: { $ref: '#/components/schemas/Error' } } },
  };

  return {
    answer(method, target, answer) {
      const path = target.split('?')[0];
      const what = `${answer.status} to ${method} ${path}`;
      const fits = (template) => new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}$`).test(path);
      const item = document.paths[path] ?? document.paths[Object.keys(document.paths).find(fits)];
      const operation = item?.[method.toLowerCase()];
      const declared = operation
        ? operation.responses[answer.status]
        : answer.status === (item ? 405 : 404) && routingError;
      if (!declared) throw new Error(`${what} is not in the OpenAPI document: ${answer.text}`);
      matchMessage(Object.entries(declared.headers ?? {}), declared.content, answer, what);
    },
    webhook(delivery) {
      const { parameters, requestBody } = document.webhooks[delivery.body.event].post;
      const headers = parameters.map((parameter) => [parameter.name, parameter]);
      matchMessage(headers, requestBody.content, delivery, delivery.body.event);
    },
  };
}
