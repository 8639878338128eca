"""From a model's detections and a person's verdicts to thresholds and species tables."""
