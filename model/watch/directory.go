package watch

import (
	"context"
	"slices"
	"sync"
	"time"

	"partiscope/kafka/group"
	"partiscope/kafka/observe"
)

const listEvery = 5 * time.Second

// Directory is a cluster's list of groups, kept fresh. Members and lag cost
// requests for each group, so they are read only for those on the screen.
type Directory struct {
	// Close stops the listing.
	Close func()
	wake  chan struct{}

	mu       sync.Mutex
	listings []group.Listing
	loaded   bool
	problem  string
	showing  []string
}

// Listings returns the groups, which must not be changed, and what went wrong
// in listing them, if anything.
func (d *Directory) Listings() (listings []group.Listing, loaded bool, problem string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.listings, d.loaded, d.problem
}

// Show names the groups whose members and lag are wanted.
func (d *Directory) Show(names []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(names, d.showing) {
		d.showing = names
		select {
		case d.wake <- struct{}{}:
		default:
		}
	}
}

func (d *Directory) run(ctx context.Context, client *observe.Client) {
	defer client.Close()
	for ctx.Err() == nil {
		listed, err := client.List()
		d.merge(listed, err)
		filled, next := map[string]bool{}, time.After(listEvery)
		for waiting := true; waiting; {
			d.fill(client, listed, filled)
			select {
			case <-d.wake:
			case <-next:
				waiting = false
			case <-ctx.Done():
				return
			}
		}
	}
}

// merge takes a new list, keeping the figures of groups whose state is the same
// until they are read again.
func (d *Directory) merge(listed []group.Listing, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.loaded, d.problem = true, ""
	if err != nil {
		d.problem = err.Error()
		if len(listed) == 0 {
			return
		}
	}
	known := byName(d.listings)
	d.listings = slices.Clone(listed)
	for i, l := range listed {
		if old, ok := known[l.Name]; ok && old.State == l.State {
			d.listings[i] = old
		}
	}
}

func (d *Directory) fill(client *observe.Client, listed []group.Listing, filled map[string]bool) {
	d.mu.Lock()
	showing := d.showing
	d.mu.Unlock()
	wanted := slices.DeleteFunc(slices.Clone(listed), func(l group.Listing) bool {
		return filled[l.Name] || !slices.Contains(showing, l.Name)
	})
	if len(wanted) == 0 {
		return
	}
	client.Fill(wanted)
	fresh := byName(wanted)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.listings = slices.Clone(d.listings)
	for i, l := range d.listings {
		if newer, ok := fresh[l.Name]; ok {
			d.listings[i], filled[l.Name] = newer, true
		}
	}
}

func byName(listings []group.Listing) map[string]group.Listing {
	index := make(map[string]group.Listing, len(listings))
	for _, l := range listings {
		index[l.Name] = l
	}
	return index
}
