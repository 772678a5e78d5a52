import { StandInTarget } from './stand-in-target';
import { describeFaults } from './suite';

describeFaults(() => StandInTarget.start());
