# The marker server for Python: `srv <marker file>`. CODE says which releases run.
import json, os, sys


def serve(code):
    def record(event, **details):
        with open(sys.argv[1], 'a') as marker:
            marker.write(json.dumps({'event': event, 'pid': os.getpid(), **details}) + '\n')

    # With --count, it keeps the number of its starts beside its code.
    count = None
    if '--count' in sys.argv:
        with open(os.path.join(os.path.dirname(__file__), 'starts.txt'), 'a') as starts:
            starts.write('x')
            count = starts.tell()
    record('start', args=sys.argv[2:], env={'MARKER_CODE': code}, count=count)
    for request in map(json.loads, sys.stdin):
        if 'id' not in request:
            continue
        record('call', method=request['method'])
        version = request.get('params', {}).get('protocolVersion')
        about = {'name': 'marker', 'version': '1'}
        result = {'protocolVersion': version, 'capabilities': {'tools': {}}, 'serverInfo': about, 'tools': []}
        print(json.dumps({'jsonrpc': '2.0', 'id': request['id'], 'result': result}), flush=True)
