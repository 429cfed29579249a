"""`ssc`, `ssc-ctx`, `msc` and `rnn`: encoders trained to tell summary sentences from the rest."""
