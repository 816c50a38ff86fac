package config

// validateAdoption leaves to the model what needs worked-out names or defaults.
func (c *Checker) validateAdoption() {
	listed := unique{}
	for _, name := range Names(c.Projects) {
		c.each("projects."+name+".existingBuckets", c.Projects[name].ExistingBuckets, func(key, bucket string) {
			c.match(key, bucket, bucketForm)
			listed.claim(c, key, bucket, "give each bucket to one project")
		})
	}
}
