import stages from '../../examples/video/stages.js';

test('the stages find what was drawn, from the pixels alone', () => {
  const { frames } = stages.framer({ count: 10 });
  const searched = stages.detector({
    frames: frames.filter(({ index }) => index % 2 === 0),
  }).frames;
  const labelled = [
    ...stages.recogniser({ frames: searched.filter(({ face }) => !face) }).frames,
    ...stages.analyzer({ frames: searched.filter(({ face }) => face) }).frames,
  ];
  expect(stages.uploader({ frames: labelled }).labels).toEqual([
    'smiling',
    'frowning',
    'ball',
    'box',
    'cone',
  ]);
  expect(stages.framer({ count: 1e6 })).toHaveProperty('error');
});
