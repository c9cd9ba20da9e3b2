const escape = '\u001b';
const bell = '\u0007';

/** A code for a terminal: a colour, a move of the cursor, a title or a link. JavaScript and awk read it alike. */
export const terminalCode = `${escape}(\\[[0-?]*[ -/]*[@-~]|][^${bell}${escape}\r\n]*(${bell}|${escape}\\\\)|[ -/]*[0-~])`;

const terminalCodes = new RegExp(terminalCode, 'g');

export const stripEscapes = (text: string) => text.replace(terminalCodes, '');
