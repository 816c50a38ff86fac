// Package memo remembers what was slow to find.
package memo

import "sync"

// Value is found once, however many ask at the same time. Unlike with
// sync.OnceValues, a failure isn't remembered: it may have been one caller's
// deadline, or a role that is yet to appear.
type Value[T any] struct {
	mu    sync.Mutex
	found bool
	value T
}

// Get returns the value, calling find unless it has succeeded before.
func (v *Value[T]) Get(find func() (T, error)) (T, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.found {
		return v.value, nil
	}
	value, err := find()
	v.value, v.found = value, err == nil
	return value, err
}

// Map is a Value for each key.
type Map[T any] struct {
	mu     sync.Mutex
	values map[string]*Value[T]
}

// Get is Value.Get for one key.
func (m *Map[T]) Get(key string, find func() (T, error)) (T, error) {
	m.mu.Lock()
	if m.values == nil {
		m.values = map[string]*Value[T]{}
	}
	if m.values[key] == nil {
		m.values[key] = &Value[T]{}
	}
	value := m.values[key]
	m.mu.Unlock()
	return value.Get(find)
}
