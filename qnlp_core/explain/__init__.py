"""Why a model decided: confidence, attributions, axes, interventions and their metrics."""
