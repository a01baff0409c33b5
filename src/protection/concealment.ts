export { concealerFor, doubtfulValuesOf, type Conceal } from '../audit/concealer';
