#!/usr/bin/env node
/** What OpenSSH runs as SSH_ASKPASS. It passes the question to the server, and prints the answer. */
import { connect } from 'node:net';

const socket = connect(process.env.CHUNKWATCH_ASKPASS ?? '');
socket.write(`${JSON.stringify({ text: process.argv[2] ?? '', hint: process.env.SSH_ASKPASS_PROMPT ?? '' })}\n`);
socket.on('error', () => process.exit(1)).pipe(process.stdout);
