import { awsError } from './world';

/** Unlike the built-in list's, so that a test can tell whose price it sees. */
const PRICES = { 'c5n.xlarge': '0.2500000000', 'c5n.4xlarge': '1.0000000000', 'c8g.xlarge': '0.1500000000' };

export const pricing = {
  GetProducts({ Filters }) {
    const USD = PRICES[Filters.find(({ Field }) => Field === 'instanceType').Value];
    const terms = {
      OnDemand: { 'SKU.TERM': { priceDimensions: { 'SKU.TERM.RATE': { pricePerUnit: { USD } } } } },
    };
    return { PriceList: USD ? [JSON.stringify({ terms })] : [] };
  },
};

/** An account older than the plans, until a test sets `plan`. */
export class FreeTier {
  plan = undefined;

  GetAccountPlanState() {
    if (!this.plan) throw awsError('ResourceNotFoundException', 'Missing data for account');
    return { accountPlanType: this.plan, accountPlanStatus: 'ACTIVE' };
  }
}
