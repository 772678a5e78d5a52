import { REDIS_SERVER_FAULTS } from './redis-server-faults';
import { StandInTarget } from './stand-in-target';
import { describeFaults } from './suite';

describeFaults(() => StandInTarget.start(), REDIS_SERVER_FAULTS);
