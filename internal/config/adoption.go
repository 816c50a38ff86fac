package config

func (c *Checker) validateAdoption() {}
