"""A simulated arm follows a `Smoother` through an impedance controller. Needs MuJoCo."""
