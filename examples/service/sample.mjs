// A request as a sample. The model reads text as the path of a file, so only numbers and uploads may reach it.

function refuse(message) {
  throw Object.assign(new Error(message), { statusCode: 400, code: 'BAD_REQUEST' });
}

function spectrumOf(name, given) {
  const { axis, values, unit } = Array.isArray(given) ? { values: given } : given;
  return Array.isArray(values) ? { axis, values, unit } : refuse(`"${name}" must be numbers, or { axis, values }`);
}

const READERS = {
  spectrum: spectrumOf,
  photo: (name, given) => (Buffer.isBuffer(given) ? given : refuse(`"${name}" must be an uploaded file`)),
  features: (name, given) => (typeof given === 'object' ? given : refuse(`"${name}" must be an array or an object`)),
};

/** A form has the JSON in its field `sample`, and a file for each photo. */
function formFields({ sample = '{}', ...photos } = {}) {
  try {
    return { ...(typeof sample === 'string' ? JSON.parse(sample) : sample), ...photos };
  } catch {
    return refuse('"sample" must be JSON');
  }
}

export function sampleOf(model, request) {
  const fields = request.isMultipart() ? formFields(request.body) : { ...request.body };
  if (typeof (fields.id ?? '') === 'object') refuse('"id" must be text or a number');
  const sample = { id: fields.id };
  for (const name of ['white', 'dark']) if (fields[name]) sample[name] = spectrumOf(name, fields[name]);
  for (const { name, kind } of model.inputs)
    sample[name] = READERS[kind](name, fields[name] ?? refuse(`"${name}" is missing`));
  return sample;
}
