/**
 * The `sitecustomize` module of a sandbox. aiohttp, urllib3 and database clients ignore the proxy
 * variables, so it sends their connections through the proxy. It grants nothing: the proxy still decides.
 */
export const pythonTunnel = String.raw`
import os, socket

proxy = ('127.0.0.1', int(os.environ.get('MCP_LATCH_PROXY_PORT', 0)))
real_getaddrinfo, real_connect = socket.getaddrinfo, socket.socket.connect
# Nothing resolves in the sandbox, so each name gets a stand-in address from a range that is never routed.
stand_ins = {}

def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    try:
        return real_getaddrinfo(host, port, family, type, proto, flags & ~socket.AI_ADDRCONFIG)
    except socket.gaierror:
        if not host or flags & socket.AI_NUMERICHOST:
            raise
        name = host.decode() if isinstance(host, bytes) else host
        address = stand_ins.setdefault(name, '198.18.%d.%d' % divmod(len(stand_ins) + 1, 256))
        return real_getaddrinfo(address, port, socket.AF_INET, type, proto)

def listens_inside(port):
    for table in ('/proc/net/tcp', '/proc/net/tcp6'):
        if os.path.exists(table):
            with open(table) as lines:
                if any(row[1].endswith(':%04X' % port) and row[3] == '0A' for row in map(str.split, lines)):
                    return True
    return False

def connect(self, address):
    is_tcp = self.family == socket.AF_INET and self.type == socket.SOCK_STREAM
    is_local = is_tcp and (address[0] in ('', 'localhost') or address[0].startswith('127.'))
    if not is_tcp or (is_local and (address[1] == proxy[1] or listens_inside(address[1]))):
        return real_connect(self, address)
    host = next((name for name, stand_in in list(stand_ins.items()) if stand_in == address[0]), address[0] or 'localhost')
    timeout = self.gettimeout()
    self.settimeout(timeout or 30)
    try:
        real_connect(self, proxy)
        socket.socket.sendall(self, b'CONNECT %s:%d HTTP/1.1\r\nHost: proxy\r\n\r\n' % (host.encode('idna'), address[1]))
        reply = b''
        while not reply.endswith(b'\r\n\r\n'):
            byte = socket.socket.recv(self, 1)
            if not byte:
                break
            reply += byte
        if not reply.startswith(b'HTTP/1.1 200'):
            raise ConnectionRefusedError(reply.split(b'\r\n')[0].decode())
    finally:
        self.settimeout(timeout)

if proxy[1]:
    socket.getaddrinfo, socket.socket.connect = getaddrinfo, connect
`;
