export { Client, ProtocolError } from '@modelcontextprotocol/client';
