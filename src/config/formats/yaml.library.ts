export { isAlias, isMap, isScalar, isSeq, parseDocument } from 'yaml';
