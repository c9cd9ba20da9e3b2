/** The lines that say which of a job's two files the text below them is from. */
export const logHeading = (stream: 'output' | 'errors', path: string) => `==> ${stream}: ${path} <==`;

export const anyLogHeading = /^==> (?:output|errors): .* <==$/gm;

export const sharedLogNote = 'Other jobs write to this log too, so these lines may be theirs.';
