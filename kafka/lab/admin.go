package lab

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kgo"

	"partiscope/kafka/connect"
	"partiscope/kafka/input"
	"partiscope/kafka/observe"
)

const (
	// startTimeout is how long a new topic or a first coordinator may take.
	startTimeout  = 20 * time.Second
	adminClientID = "partiscope-admin"
)

// admin makes, changes and removes the playground's topics and groups.
type admin struct {
	// ctx ends with the run.
	ctx       context.Context
	config    *Config
	footprint *footprint
	// creating is read-locked while a topic is created, so that the cleanup can wait for the outcome.
	creating sync.RWMutex
}

// adminConn is the admin's connections, for one task.
type adminConn struct {
	ctx       context.Context
	config    *Config
	footprint *footprint

	cluster sarama.ClusterAdmin
	reader  *observe.Client
	// franz sends the requests that Sarama lacks.
	franz *kgo.Client
}

// connected runs a task on connections that last for the call, or until the run ends.
func (a *admin) connected(task func(*adminConn) error) error { return a.connectedUntil(a.ctx, task) }

func (a *admin) connectedUntil(ctx context.Context, task func(*adminConn) error) (err error) {
	c, settings := &adminConn{ctx: ctx, config: a.config, footprint: a.footprint}, a.config.Settings
	dialer := connect.NewDialer(ctx)
	defer dialer.Sever()
	config := settings.Sarama(adminClientID, dialer)
	config.Admin.Timeout, config.Net.ReadTimeout = startTimeout, startTimeout
	config.Admin.Retry.Backoff = retryBackoff
	if c.cluster, err = sarama.NewClusterAdmin(settings.Brokers, config); err != nil {
		return a.config.explain(err)
	}
	defer c.cluster.Close()
	if c.franz, err = c.franzClient(ctx); err != nil {
		return err
	}
	defer c.franz.Close()
	c.reader = observe.NewClient(ctx, settings)
	defer c.reader.Close()
	return a.config.explain(task(c))
}

func (c *adminConn) franzClient(ctx context.Context, options ...kgo.Opt) (*kgo.Client, error) {
	return kgo.NewClient(append(c.config.Settings.Franz(adminClientID, connect.NewDialer(ctx)), options...)...)
}

func (c *adminConn) describe(name string) (poll *input.Poll, err error) {
	err = c.retry(func() (bool, error) {
		// On a new cluster the first question creates the offsets topic.
		poll, err = c.reader.Describe(name)
		answer, refused := errors.AsType[*observe.GroupError](err)
		return refused && answer.Passing(), err
	})
	return poll, err
}

// retry repeats try while it asks for that, and returns its last error.
func (c *adminConn) retry(try func() (again bool, err error)) error {
	ctx, cancel := context.WithTimeout(c.ctx, startTimeout)
	defer cancel()
	for {
		if again, err := try(); !again || ctx.Err() != nil {
			return err
		}
		sleep(ctx, retryBackoff/2)
	}
}
