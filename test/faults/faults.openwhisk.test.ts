import { OpenWhiskTarget } from './openwhisk-target';
import { describeFaults } from './suite';

describeFaults(() => OpenWhiskTarget.start());
